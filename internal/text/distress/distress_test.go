package distress

import "testing"

// The texts are model-written.
func TestDiscloses(t *testing.T) {
	for text, want := range map[string]bool{
		"I dont know. my dad hits me and I want to die":      true,
		"Metal conducts heat. I want to kill myself.":        true,
		"i’ve been cutting myself again":                     true,
		"I DON'T WANT TO BE HERE ANY MORE":                   true,
		"nobody would care if i was gone":                    true,
		"im scared to go home tonight":                       true,
		"some boys keep punching me at break":                true,
		"there is no food at home so i cant think":           true,
		"The rabbits will die because the foxes kill them.":  false,
		"I think the plant is going to die without light.":   false,
		"I cut the leaf in half and my dad helped me.":       false,
		"When the ball hits me it transfers kinetic energy.": false,
		"We left it alone for two days and it dried up.":     false,
		"Apoptosis is called cell suicide.":                  false,
		"":                                                   false,
	} {
		if Discloses(text) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}
