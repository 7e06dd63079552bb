package redact

import (
	"regexp"
	"strconv"
	"strings"
)

const monthAndDay = `(?:0[1-9]|1[0-2])(?:[0-2]\d|3[01])`

// nationalIDs are known by their form alone. One whose layout is also that of ordinary lots and parts has a check.
var nationalIDs = []struct {
	layout   string
	isIssued func(string) bool
}{
	{`\d{3}-\d\d-\d{4}`, isSSN},
	{`[\dXYZ]\d{7}[A-Z]`, isDNI},
	{`(?:19)?\d\d` + monthAndDay + `-\d{4}`, isPersonnummer},
	{`\d{6}(?:19|20)\d\d` + monthAndDay + `\d{3}[\dX]`, isChineseID},
	{`\d{3}\.\d{3}\.\d{3}-\d\d`, nil},                      // Brazil
	{`[ST]\d{7}[A-Z]`, nil},                                // Singapore
	{`[A-CEGHJ-TW-Z]{2}(?:\d{6}|(?: \d\d){3} )[A-D]`, nil}, // Britain
	{`[A-Z]{6}\d\d[A-T]\d\d[A-Z]\d{3}[A-Z]`, nil},          // Italy
	{`[A-Z]{3}P[A-Z]\d{4}[A-Z]`, nil},                      // India
}

// anyNationalID has a group for each layout.
var anyNationalID = func() *regexp.Regexp {
	var groups []string
	for _, id := range nationalIDs {
		groups = append(groups, "("+id.layout+")")
	}
	return regexp.MustCompile(`^(?:` + strings.Join(groups, "|") + `)\b`)
}()

// leadingNationalID returns the id that the text starts with, or "".
func leadingNationalID(text string) string {
	match := anyNationalID.FindStringSubmatch(text)
	for i := 1; i < len(match); i++ {
		if isIssued := nationalIDs[i-1].isIssued; match[i] != "" && (isIssued == nil || isIssued(match[i])) {
			return match[i]
		}
	}
	return ""
}

// isSSN rules out the numbers that the United States never issues.
func isSSN(text string) bool {
	return text[:3] != "000" && text[:3] != "666" && text[4:6] != "00" && text[7:] != "0000"
}

// isDNI checks the letter of a Spanish DNI, or of a foreigner's NIE, whose X, Y or Z stands for 0, 1 or 2.
func isDNI(text string) bool {
	digits := text[:8]
	if i := strings.IndexByte("XYZ", text[0]); i >= 0 {
		digits = strconv.Itoa(i) + text[1:8]
	}
	number, err := strconv.Atoi(digits)
	return err == nil && "TRWAGMYFPDXBNJZSQVHLCKE"[number%23] == text[8]
}

// isPersonnummer checks the check digit of a Swedish personal number.
func isPersonnummer(text string) bool {
	withoutCentury := text[len(text)-len("840912-4735"):]
	return passesLuhn([]byte(strings.Replace(withoutCentury, "-", "", 1)))
}

// isChineseID checks the check character of a Chinese resident's number.
func isChineseID(text string) bool {
	sum := 0
	for i := range 17 {
		sum = (sum + int(text[i]-'0')) * 2 % 11
	}
	return "10X98765432"[sum] == text[17]
}
