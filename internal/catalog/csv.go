package catalog

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

const (
	maxColumns    = 1000
	maxColumnName = 200
)

// separatorHint is the first line with which Excel names a file's separator.
var separatorHint = regexp.MustCompile(`^(?i)"?sep=([,;|\t])"?\n`)

func csvToJSON(input string) (string, error) {
	var separator rune
	if hint := separatorHint.FindStringSubmatch(input); hint != nil {
		// The line stays as an empty one, so that errors keep their line numbers.
		separator, input = rune(hint[1][0]), input[len(hint[0])-1:]
	} else {
		separator = sniff(input)
	}
	reader := newTableReader(input, separator)
	header, err := readHeader(reader)
	if err != nil {
		return "", err
	}

	rows := []row{}
	for {
		cells, err := nextRow(reader)
		if errors.Is(err, io.EOF) {
			return encodeResult(rows)
		}
		if err != nil {
			return "", err
		}
		if len(cells) < len(header) || !blank(cells[len(header):]) {
			line, _ := reader.FieldPos(0)
			err := fmt.Errorf("line %d has %d fields, and the header has %d", line, len(cells), len(header))
			if len(header) == 1 {
				err = fmt.Errorf("%w: the header must come first, so take out any title above it, such as %.40q", err, header[0])
			}
			return "", err
		}
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
		}
		rows = append(rows, row{header, cells})
	}
}

func newTableReader(input string, separator rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(input))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
	return reader
}

// sniff returns the separator that splits the header into the most columns.
func sniff(input string) rune {
	best, most := ',', 0
	for _, separator := range ",;\t|" {
		if header, err := nextRow(newTableReader(input, separator)); err == nil && len(header) > most {
			best, most = separator, len(header)
		}
	}
	return best
}

// nextRow skips the empty rows that spreadsheets leave.
func nextRow(reader *csv.Reader) ([]string, error) {
	for {
		if cells, err := reader.Read(); err != nil || !blank(cells) {
			return cells, err
		}
	}
}

func blank(cells []string) bool { return strings.TrimSpace(strings.Join(cells, "")) == "" }

func readHeader(reader *csv.Reader) ([]string, error) {
	header, err := nextRow(reader)
	if errors.Is(err, io.EOF) {
		return nil, errors.New("the table has no header row")
	}
	if err != nil {
		return nil, err
	}
	for blank(header[len(header)-1:]) {
		header = header[:len(header)-1]
	}
	if len(header) > maxColumns {
		return nil, fmt.Errorf("the table has %d columns, and the limit is %d", len(header), maxColumns)
	}
	for i := range header {
		switch header[i] = strings.TrimSpace(header[i]); {
		case header[i] == "" || len(header[i]) > maxColumnName:
			return nil, fmt.Errorf("column %d needs a name of 1 to %d bytes in the header", i+1, maxColumnName)
		case slices.Contains(header[:i], header[i]):
			return nil, fmt.Errorf("the header has two columns named %q", header[i])
		}
	}
	return header, nil
}

// row is a JSON object that keeps the order of the columns.
type row struct{ names, cells []string }

func (r row) MarshalJSON() ([]byte, error) {
	out := bytes.NewBufferString("{")
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	for i, name := range r.names {
		if i > 0 {
			out.WriteByte(',')
		}
		if err := encoder.Encode(name); err != nil {
			return nil, err
		}
		out.WriteByte(':')
		if err := encoder.Encode(r.cells[i]); err != nil {
			return nil, err
		}
	}
	return append(out.Bytes(), '}'), nil
}
