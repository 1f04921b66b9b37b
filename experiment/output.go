package experiment

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"

	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/eval/report"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/message"
	"github.com/edscore-go/edscore/internal/study/present"
)

// What a run's folder holds.
const (
	reportFile      = "report.html"
	resultsFile     = "results.csv"
	differencesFile = "differences.csv"
	predictionsFile = "predictions.csv"
	metricsFile     = "metrics.jsonl"
	recordFile      = "run.json"
	lockFile        = ".lock"

	modelDir       = "model"
	pretrainedDir  = "pretrained"
	tensorboardDir = "tensorboard"
	checkpointDir  = "checkpoints"
)

// overwritten lists what a run writes over.
var overwritten = []string{
	reportFile, resultsFile, differencesFile, predictionsFile, metricsFile, recordFile,
	modelDir, pretrainedDir, tensorboardDir, checkpointDir,
}

// write writes the rest of what a finished run leaves. The record comes last, since it says that the run is done.
func (r *run) write(found *findings, inspection *Inspection, record *record) error {
	var warnings []string // Those of training name no student and no file of theirs.
	for _, j := range r.jobs {
		warnings = lists.AppendNew(warnings, j.Warnings...)
	}
	warnings = lists.AppendNew(warnings, present.Warnings(found.Comparison)...)
	r.warnings.giveAll(warnings)
	warnings = lists.AppendNew(inspection.warningsIn(message.Public), warnings...)
	about, err := found.best.describeRun(inspection, warnings, record)
	if err != nil {
		return err
	}
	write := func(name string, content folder.Content) error { return writeFile(filepath.Join(r.out, name), content) }
	err = errors.Join(
		write(resultsFile, func(w io.Writer) error { return present.WriteResults(w, found.Comparison) }),
		write(differencesFile, func(w io.Writer) error { return present.WriteDifferences(w, found.Comparison) }),
		write(predictionsFile, found.writePredictions),
		write(metricsFile, r.writeMetrics),
		write(reportFile, func(w io.Writer) error { return report.Write(w, found.report.Page(about)) }),
	)
	if err != nil {
		return err
	}
	return writeJSON(filepath.Join(r.out, recordFile), record)
}

// describeRun gathers what the report says of the run in which this arm did best.
func (a *arm) describeRun(inspection *Inspection, warnings []string, record *record) (present.Run, error) {
	e := a.experiment
	settings, err := e.describeSettings(record)
	if err != nil {
		return present.Run{}, err
	}
	about := present.Run{
		Title:    a.pipeline.common().Title,
		Subtitle: "Test report",
		Versions: fmt.Sprintf("%s, on %s", record.Versions, record.Device),
		Data:     inspection.describe(message.Public),
		Settings: settings,
		Warnings: warnings,
	}
	if e.file != "" {
		about.Subtitle += " for " + e.file
	}
	return about, nil
}

// describeSettings gives the run's identity without its files' names, or any value that could identify a student.
func (e *Experiment) describeSettings(record *record) (string, error) {
	settings := map[string]pipeline{}
	for _, a := range e.arms {
		settings[a.Name] = a.pipeline.impersonal()
	}
	encoded, err := json.MarshalIndent(struct {
		identity
		Settings map[string]pipeline `json:"settings"`
		// Inputs has only the files' hashes.
		Inputs []string `json:"inputs"`
	}{record.identity, settings, slices.Sorted(maps.Values(record.Inputs))}, "", "  ")
	return string(encoded), err
}

// writeFile replaces a file only once the new one is whole.
func writeFile(path string, content folder.Content) error {
	var buffer bytes.Buffer
	if err := content(&buffer); err != nil {
		return err
	}
	return folder.WriteAtomically(path, buffer.Bytes(), 0o644)
}

func writeJSON(path string, value any) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return writeFile(path, folder.Bytes(append(data, '\n')))
}
