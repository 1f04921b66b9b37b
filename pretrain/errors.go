package pretrain

import "errors"

// ErrFault matches, under errors.Is, an error that means that an objective is
// broken, such as a plugin's crash, and not that the options or the data don't suit it.
var ErrFault = errors.New("the objective is faulty")
