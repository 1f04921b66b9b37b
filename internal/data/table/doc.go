// Package table streams the tables that people have (CSV, TSV, xlsx, JSON and
// Parquet; plain, compressed or in archives) and writes CSV that is safe in a spreadsheet.
//
// Whatever a file leaves open, such as whether the day or the month comes first, is
// settled from the rows that follow. If they don't settle it, the error names the setting
// that does.
package table

// Limits on what is read. They are far above real use.
const (
	maxCell     = 1 << 20
	maxRow      = 16 << 20
	maxColumns  = 16384
	maxDocument = 256 << 20

	// A compressed file may expand to freeExpansion plus maxExpansion times its size.
	freeExpansion = 32 << 20
	maxExpansion  = 100

	maxTitleRows = 50       // rows searched for the header
	maxLookAhead = 16 << 20 // bytes searched to settle an ambiguity
)
