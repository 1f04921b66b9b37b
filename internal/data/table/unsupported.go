package table

import (
	"fmt"
	"strings"
)

const (
	saveAsTable = "save it as CSV or Parquet"
	unpackFirst = "unpack it, or pack it as .gz or .zip"
)

// unsupportedFormats are those that people have and that aren't read, by their first bytes.
var unsupportedFormats = []struct{ magic, name, advice string }{
	{"\xd0\xcf\x11\xe0", "an old or password-protected Excel file", "save it as .xlsx without a password, or as CSV"},
	{"ARROW1\x00", "a Feather (Arrow) file", saveAsTable},
	{"FEA1\x00", "a Feather file", saveAsTable},
	{"\xff\xff\xff\xff", "an Arrow stream", saveAsTable},
	{"PARE\x15", "an encrypted Parquet file", "save it without encryption"},
	{"Obj\x01", "an Avro file", saveAsTable},
	{"$FL2@", "an SPSS file", saveAsTable},
	{"$FL3@", "an SPSS file", saveAsTable},
	{"<stata_dta>", "a Stata file", saveAsTable},
	{strings.Repeat("\x00", 12) + "\xc2\xea\x81\x60", "a SAS data set", saveAsTable},
	{"X\n\x00\x00\x00", "an R data file", saveAsTable},
	{"RDX3\n", "an R data file", saveAsTable},
	{"SQLite format 3\x00", "an SQLite database", "export the table as CSV"},
	{"%PDF-", "a PDF document", "export the table as CSV"},
	{"\xfd7zXZ\x00", "compressed with xz", unpackFirst},
	{"\x28\xb5\x2f\xfd", "compressed with Zstandard", unpackFirst},
	{"7z\xbc\xaf\x27\x1c", "a 7-Zip archive", unpackFirst},
	{"Rar!\x1a\x07", "a RAR archive", unpackFirst},
}

func (f *File) refuseUnsupported() error {
	for _, format := range unsupportedFormats {
		if f.startsWith(format.magic) {
			return fmt.Errorf("%s: it is %s, which can't be read; %s", f.Name, format.name, format.advice)
		}
	}
	return nil
}
