package richtext

import "testing"

func TestWordsAreThoseThatWereShown(t *testing.T) {
	for markup, want := range map[string]string{
		"<p><br></p>": "",
		"<p dir=\"ltr\">It&nbsp;<b>me</b>lts.</p><p>So\nit runs.</p>": "It melts.\nSo it runs.",
		"<p>x < y and y &lt; z</p>":                                   "x < y and y < z",
		"<ul><li>H<sub>2</sub>O</li><li>10<sup>2</sup></li></ul>":     "H2O\n10^2",
		"<!--[if mso]>x<![endif]--><style>p {}</style><span>a</span>": "a",
		`so <img class="equation" src="e.png" alt="x=2">`:             "so x=2",
		"<p>so x<y and vapor condenses</p>":                           "so x<y and vapor condenses",
		"so x<y and vapor condenses<br>":                              "so x<y and vapor condenses",
		"<p><title>vapor condenses</p>":                               "vapor condenses",
		"<p>a<b and c>d, <b>so</b> x<y>z <3</p>":                      "a<b and c>d, so x<y>z <3",
		"<p>if a<b>c <!-- it melts</p>":                               "if a<b>c <!-- it melts",
		"<p>its mass<weight so it floats>sinks</p>":                   "its mass<weight so it floats>sinks",
		`<p><img src="e.png" alt="x<y"><o:p></o:p><mi>z</mi></p>`:     "x<y z",
		"salt &amp; water\na<b":                                       "salt & water\na<b",
	} {
		if got := Plain(markup); !Is(markup) || got != want {
			t.Errorf("%q: got %q, want %q", markup, got, want)
		}
	}
	for _, typed := range []string{"x < y", "a<b and c>d", "use a <p> tag", "R&D; AT&T", "<3", "<unknown>"} {
		if Is(typed) {
			t.Errorf("%q is taken for HTML", typed)
		}
	}
}
