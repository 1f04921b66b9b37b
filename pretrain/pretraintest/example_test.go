package pretraintest_test

import (
	"context"
	"fmt"

	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/pretrain/pretraintest"
)

func ExampleCheck() {
	report := pretraintest.Check(context.Background(), pretrain.AM{Tower: pretrain.Small})
	fmt.Printf("%v %q\n", report.OK(), report.Passed)
	fmt.Println(report.Notes[0])
	// Output:
	// true ["log" "minimal log"]
	// text: refused: text has only the large tower, which is the checkpoint itself
}
