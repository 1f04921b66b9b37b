// Package teach lets a question learn while a teacher marks it, in pure Go.
//
// Open one [Base], and make a [Question] for each that a teacher writes. Add answers and marks in any order.
// [Question.Scores] then reflects every mark so far, and depends on nothing but the question's spec, answers and
// marks. The app stores [Question.MarshalBinary] where it likes.
package teach
