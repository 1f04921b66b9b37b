package guard

// UnknownShare returns the share of an answer's content words that are neither the topic's nor its context's.
func (t Topic) UnknownShare(text, context string) float64 {
	given := NewSet(stems(words(context)))
	return 1 - topicShare(words(text), func(stem string) bool { return t.Stems.Has(stem) || given.Has(stem) })
}
