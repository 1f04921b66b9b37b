#if !__has_include(<torch/torch.h>) || !__has_include(<gloo/context.h>)
#error edscore needs libtorch. Run this in your shell first: eval "$(go run github.com/edscore-go/edscore/cmd/edscore-env)"
#endif
