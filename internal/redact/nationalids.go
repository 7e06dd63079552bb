package redact

import (
	"strconv"
	"strings"
	"time"
)

// Each check is given a text that has the layout of its id.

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

// isNINO checks the letters of a British National Insurance number.
func isNINO(text string) bool {
	return !strings.ContainsAny(text[:2], "DFIUV") && text[1] != 'O' && text[len(text)-1] <= 'D'
}

// isPersonnummer checks the date and the check digit of a Swedish personal number.
func isPersonnummer(text string) bool {
	_, err := time.Parse("060102", text[:6])
	return err == nil && passesLuhn([]byte(text[:6]+text[7:]))
}

// isChineseID checks the date of birth and the check character of a Chinese resident's number.
func isChineseID(text string) bool {
	sum := 0
	for i := range 17 {
		sum = (sum + int(text[i]-'0')) * 2 % 11
	}
	if "10X98765432"[sum] != text[17] || text[6:8] != "19" && text[6:8] != "20" {
		return false
	}
	_, err := time.Parse("20060102", text[6:14])
	return err == nil
}
