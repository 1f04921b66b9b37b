package answers

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/edscore-go/edscore/internal/data/folder"
)

// upgrade makes a model of an earlier format one of today's.
func (m *Model) upgrade() error {
	if m.Stored.Format >= 3 {
		return nil
	}
	// Until format 3, only the reader of files knew the markup.
	type settings struct{ Markup string }
	var input struct {
		settings
		Tables struct{ Train settings }
	}
	if err := json.Unmarshal(m.Stored.Input, &input); err != nil {
		return fmt.Errorf("%s is damaged: %w", folder.InputFile, err)
	}
	for _, it := range m.withNewItem() {
		it.Markup = cmp.Or(input.Tables.Train.Markup, input.Markup)
	}
	return nil
}
