package metrics

import "strings"

// CriterionName names the item that scores one criterion of a question.
func CriterionName(question, criterion string) string {
	if question == "" || criterion == "" {
		return question + criterion
	}
	return question + "/" + criterion
}

// groupSeparator is ASCII's record separator, which no one types.
const groupSeparator = "\x1e"

// JoinGroups writes the groups that one answer is in as one string. A single group stays as it is.
func JoinGroups(groups []string) string { return strings.Join(groups, groupSeparator) }

// SplitGroups undoes [JoinGroups].
func SplitGroups(joined string) []string {
	if joined == "" {
		return nil
	}
	return strings.Split(joined, groupSeparator)
}
