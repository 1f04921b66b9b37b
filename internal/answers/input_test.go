package answers

import "testing"

func TestAQuestionInAnotherPlaceIsKnownByItsWording(t *testing.T) {
	m := &Model{Items: []*Item{
		{Name: "1", Question: "Why does ice melt?"},
		{Name: "Why is the sky blue?"},
		{Name: "3", Question: "Explain."},
		{Name: "4", Question: "Explain."},
	}}
	m.Index()
	for question, want := range map[string]string{
		"<p>Why does  ice melt?</p>": "1",
		"Why is the sky blue?":       "Why is the sky blue?",
		"Explain.":                   "new",
	} {
		if got := m.Read(Answer{Item: "new", Question: question}).Item; got != want {
			t.Errorf("%q is read as the item %q", question, got)
		}
	}
}

func TestOpenEdXsJSONIsReadAsItsWords(t *testing.T) {
	if got := Plain(Answer{Text: `{"parts": [{"text": "It \u0022melts\u0022."}]}`}, "").Text; got != `It "melts".` {
		t.Errorf("got %q", got)
	}
}
