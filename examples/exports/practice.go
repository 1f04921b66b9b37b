package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/simulate"
)

const (
	students     = 400
	examined     = 300 // the others have not sat the exam yet
	problems     = 150
	mostAttempts = 150 // longer histories are left out, so that the tutorial trains quickly
	passMark     = 55
)

// skills names the simulation's parts.
var skills = map[string]string{
	"1": "Fractions",
	"2": "Decimals",
	"3": "Ratios",
	"4": "Equations",
	"5": "Angles",
	"6": "Area",
	"7": "Graphs",
}

// practiceTables gives simulated students' work as a practice app's log and a teacher's sheet of exam marks.
func practiceTables() []*table {
	attempts := &table{name: "attempts.csv"}
	attempts.add("created_at", "user_id", "problem_id", "skill_name", "mode", "picked", "is_correct", "duration")
	exam := &table{name: "exam.csv"}
	exam.add("Student No.", "Year", "Campus", "Term", "Exam date", "Mark (%)", "Failed")

	world := simulate.New(1, problems)
	for n, enrolled := 0, 0; enrolled < students; n++ {
		student, score := world.Student(n)
		if len(student.Interactions) > mostAttempts {
			continue
		}
		enrolled++
		id := fmt.Sprintf("%05d", enrolled)
		for _, interaction := range student.Interactions {
			attempts.add(attemptRow(id, "practice", interaction)...)
		}
		// A teacher has tried the app from some students' accounts.
		if enrolled%10 == 0 {
			for _, interaction := range student.Interactions[:5] {
				interaction.Time = interaction.Time.Add(-time.Hour)
				interaction.Correct = new(1.0)
				attempts.add(attemptRow(id, "teacher preview", interaction)...)
			}
		}
		if enrolled <= examined {
			exam.add(examRow(id, enrolled, score)...)
		}
	}
	return []*table{attempts, exam}
}

func attemptRow(id, mode string, interaction history.Interaction) []string {
	return []string{
		interaction.Time.Format(time.DateTime),
		id,
		interaction.Exercise,
		skills[interaction.Part],
		mode,
		strings.ToUpper(interaction.Response),
		strings.ToUpper(fmt.Sprint(*interaction.Correct == 1)),
		fmt.Sprint(interaction.Elapsed.Milliseconds()),
	}
}

func examRow(id string, number int, score history.Score) []string {
	year := []string{"7", "8", "9"}[number%3]
	campus := []string{"North", "South"}[number%2]
	// The sheet has no time of day, so the exam is put on the day after the simulation's.
	day := score.TakenAt.AddDate(0, 0, 1)
	date := day.Format("02/01/2006")
	term := "spring"
	if day.Month() >= time.May {
		term = "summer"
	}
	if number%50 == 0 {
		return []string{id, year, campus, term, date, "absent", ""}
	}
	mark := int(score.Value / 10)
	failed := "no"
	if mark < passMark {
		failed = "yes"
	}
	return []string{id, year, campus, term, date, fmt.Sprint(mark), failed}
}
