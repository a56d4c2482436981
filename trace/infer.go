package trace

import "context"

func concernsRequests(k Kind) bool { return k.PostsRequest() || k.IsCompletion() || k == Startall }

func (t *Trace) infer(ctx context.Context, e *evidence) error { return nil }
