// Package present puts an experiment's evidence into words, tables and plots: the report, the verdict for a terminal,
// and the CSV files. The figures and the decisions are package evidence's.
//
// The files for logs and for answers mirror each other. In a verdict, the headline, the first paragraph and the
// cautions are for a reader who knows no statistics. Its basis says the same in the field's terms.
package present
