package main
import ("context";"fmt";"os";"rankstep/replay";"rankstep/replay/diagnose";"rankstep/trace")
func main(){ for _,p:=range os.Args[1:]{ fmt.Println("##",p); tr,err:=trace.Load([]string{p},trace.Options{}); if err!=nil{fmt.Println(err);continue}
r,_:=diagnose.Check(context.Background(),tr,replay.DefaultConfig(tr.Ranks())); r.Notes=nil;r.Assumptions=nil; fmt.Print(r.Text(""))}}
