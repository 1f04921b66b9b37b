package server

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/data/richtext"
	"github.com/edscore-go/edscore/internal/tabular"
	"github.com/edscore-go/edscore/sciedbert/score"
)

// explainedRows is the most rows that explaining one answer takes.
const explainedRows = 20

// mostReferences is how many a request may have for each answer that it may have. An answer is read with each of its
// own.
const mostReferences = 4

type scoreRequest struct {
	Answers []answer `json:"answers"`
	Explain bool     `json:"explain"`
}

type answer struct {
	ID         identifier `json:"id"`
	Item       identifier `json:"item"`
	Text       *string    `json:"text"`
	Question   string     `json:"question"`
	Reference  string     `json:"reference"`
	References []string   `json:"references"`
	Markup     string     `json:"markup"`
}

type scoreReply struct {
	signature
	Scores []scored `json:"scores"`
}

type scored struct {
	ID   identifier `json:"id"`
	Item string     `json:"item"`
	decision
	Criteria []criterion `json:"criteria,omitempty"`
	// Text is the answer as it was read, which the explanation's offsets are in.
	Text        *string        `json:"text,omitempty"`
	Explanation []tabular.Span `json:"explanation,omitzero"`
}

type criterion struct {
	Criterion string `json:"criterion"`
	decision
}

// decision is what an answer and each of its criteria have. The pointers are nil if there is no score.
type decision struct {
	Prediction    *string       `json:"prediction"`
	Value         *float64      `json:"value"`
	Confidence    *float64      `json:"confidence"`
	Review        bool          `json:"review"`
	Note          string        `json:"note"`
	Reasons       []string      `json:"reasons"`
	Probabilities []probability `json:"probabilities"`
}

type probability struct {
	Level       string  `json:"level"`
	Probability float64 `json:"probability"`
}

func (s *Server) score(x *exchange) error {
	var request scoreRequest
	if err := x.decode(s.config.Limits.Bytes, &request); err != nil {
		return err
	}
	asked, err := request.answers()
	if err != nil {
		return err
	}
	results, err := s.scoreAnswers(x, asked, request.Explain, s.config.Limits.Rows)
	if err != nil {
		return err
	}
	reply := scoreReply{signature: x.signature(), Scores: make([]scored, len(results))}
	for i, result := range results {
		score := &reply.Scores[i]
		score.ID = request.Answers[i].ID.orNumber(i)
		score.Item = cmp.Or(asked[i].Item, result.Score.Item)
		score.decision = decisionOf(result.Score)
		for _, own := range result.Score.Criteria {
			score.Criteria = append(score.Criteria, criterion{Criterion: own.Criterion, decision: decisionOf(own)})
		}
		if request.Explain {
			score.Text = &result.Text
			score.Explanation = tabular.SpansOf(result)
		}
	}
	return x.replyJSON(reply)
}

func (r scoreRequest) answers() ([]score.Answer, error) {
	if r.Answers == nil {
		return nil, badRequest.because(`the body has no answers; send {"answers": [{"item": "…", "text": "…"}]}`)
	}
	asked := make([]score.Answer, len(r.Answers))
	for i, a := range r.Answers {
		if a.Text == nil {
			return nil, badRequest.because(`answers[%d] has no text; a blank answer has the text ""`, i)
		}
		if err := richtext.CheckMarkup(a.Markup); err != nil {
			return nil, badRequest.because("answers[%d].markup: %v", i, err)
		}
		asked[i] = score.Answer{
			Item:      a.Item.name(),
			Text:      *a.Text,
			Question:  a.Question,
			Markup:    a.Markup,
			Reference: score.References(append([]string{a.Reference}, a.References...)...),
		}
	}
	return asked, nil
}

// scoreAnswers scores with the exchange's model, unless that would take more rows than the limit.
func (s *Server) scoreAnswers(x *exchange, asked []score.Answer, explain bool, limit int) (
	[]score.Explanation, error,
) {
	rowsEach := 1
	what := "answers"
	if explain {
		rowsEach = explainedRows
		what = "explained answers"
	}
	x.rows = len(asked)
	readings := func(a score.Answer) int { return max(1, len(answers.SplitReferences(a.Reference))) }
	rows, longest := 0, 0
	for _, a := range asked {
		rows += readings(a)
		longest = max(longest, len(a.Text)+len(a.Question)+len(a.Reference))
	}
	if most := max(1, limit/rowsEach); len(asked) > most {
		return nil, tooMany(most, what)
	} else if rows > mostReferences*most {
		return nil, tooMany(mostReferences*most, "references")
	}
	// An answer's n-grams take many times its bytes while it is scored.
	const gramsSize = 40
	if err := x.memory.take(int64(resultSize*len(asked) + gramsSize*longest*rowsEach)); err != nil {
		return nil, err
	}
	workOf := func(a score.Answer) int {
		return rowsEach * (readings(a)*(workOfText(a.Text)+workOfText(a.Question)/4) + workOfText(a.Reference))
	}
	score := func(ctx context.Context, some []score.Answer) ([]score.Explanation, error) {
		return tabular.Score(ctx, x.model.scorer, some, explain)
	}
	results, err := inTurns(x.request.Context(), x.model.queue, asked, workOf, score)
	for _, result := range results {
		s.metrics.countRow(x.model, result.Score.Review, result.Score.Reasons)
	}
	return results, err
}

func decisionOf(s score.Score) decision {
	j := decision{
		Review:        s.Review,
		Note:          s.Note,
		Reasons:       reasonNames(s.Reasons),
		Probabilities: make([]probability, len(s.Probabilities)),
	}
	if s.Prediction != "" {
		j.Prediction = &s.Prediction
		j.Value = &s.Value
		j.Confidence = new(tabular.RoundProbability(s.Confidence))
	}
	for i, p := range s.Probabilities {
		j.Probabilities[i] = probability{Level: p.Level, Probability: tabular.RoundProbability(p.P)}
	}
	return j
}

// reasonNames is never nil, so that JSON has a list.
func reasonNames(reasons fmt.Stringer) []string {
	return strings.FieldsFunc(reasons.String(), func(r rune) bool { return r == ',' })
}
