package metrics

// CriterionName names the item that scores one criterion of a question.
func CriterionName(question, criterion string) string {
	if question == "" || criterion == "" {
		return question + criterion
	}
	return question + "/" + criterion
}
