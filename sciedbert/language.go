package sciedbert

import (
	"maps"
	"slices"

	"github.com/edscore-go/edscore/internal/data/settings"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/text/language"
)

// mostUnread is the share of a text that a base may be unable to read. Some symbols and names are always beyond it.
const mostUnread = 0.25

// checkLanguage refuses a base that can't read the answers to one of the questions.
func (b *checkpoint) checkLanguage(all []Answer) error {
	ofItem := lists.GroupBy(all, func(a Answer) string { return a.Item })
	for _, name := range slices.SortedFunc(maps.Keys(ofItem), compareNames) {
		var texts []string
		for _, a := range ofItem[name] {
			texts = append(texts, a.Text)
		}
		if share := language.UnreadShare(b.Tokenizer, texts); share > mostUnread {
			return unreadError(share, "the answers to "+describeItem(name))
		}
	}
	return nil
}

func unreadError(share float64, what string) error {
	return settings.Errorf("base",
		"its vocabulary can't read %.0f%% of %s; choose one that knows the language, such as %s",
		100*share, what, language.MultilingualBase)
}
