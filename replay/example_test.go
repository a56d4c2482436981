package replay_test

import (
	"context"
	"fmt"
	"log"

	"rankstep/replay"
	"rankstep/trace/tracefile"
)

// Replay a trace, and print when each action starts.
func Example() {
	tr, err := tracefile.Parse("ping.txt", `
0 compute 1e9
0 send 1 7 1000 6
1 recv 0 7 1000 6
1 finalize
`)
	if err != nil {
		log.Fatal(err)
	}
	engine := replay.MustNew(tr, replay.DefaultConfig(tr.Ranks()))
	engine.Observe(func(event replay.Event) {
		if event.Kind == replay.Started {
			fmt.Println(engine.Position(), engine.Now(), tr.Place(event.Action).Text)
		}
	})
	if failure := engine.Run(context.Background()); failure != nil {
		log.Fatal(failure)
	}
	// Output:
	// 1 0.000000 0 compute 1e9
	// 2 0.000000 1 recv 0 7 1000 6
	// 3 1.000000 0 send 1 7 1000 6
	// 4 1.000219 1 finalize
}

// Going backwards is restoring a snapshot, and then going forwards.
func ExampleEngine_Restore() {
	tr, err := tracefile.Parse("work.txt", "0 compute 1e9\n0 compute 2e9\n0 compute 3e9\n")
	if err != nil {
		log.Fatal(err)
	}
	engine := replay.MustNew(tr, replay.DefaultConfig(tr.Ranks()))
	start := engine.Snapshot()
	engine.Run(context.Background())
	fmt.Println(engine.Position(), engine.Now())

	engine.Restore(start)
	engine.RunTo(replay.Position{Step: 3}, replay.Unlimited)
	fmt.Println(engine.Position(), engine.Now())
	// Output:
	// 4 6.000000
	// 3 3.000000
}
