package redact

import (
	"strconv"
	"strings"
)

// isIssued checks the ids whose layout is also that of ordinary lots and parts. It is given a match of nationalID.
func isIssued(id string) bool {
	switch {
	case len(id) == len("123-45-6789") && id[3] == '-':
		return isSSN(id)
	case len(id) == len("12345678Z") && digit.all(id[1:8]) && id[0] != 'S' && id[0] != 'T':
		return isDNI(id)
	case id[len(id)-5] == '-':
		return isPersonnummer(id[len(id)-len("840912-4735"):])
	case len(id) == len("330106198907152843"):
		return isChineseID(id)
	}
	return true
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
	return passesLuhn([]byte(text[:6] + text[7:]))
}

// isChineseID checks the check character of a Chinese resident's number.
func isChineseID(text string) bool {
	sum := 0
	for i := range 17 {
		sum = (sum + int(text[i]-'0')) * 2 % 11
	}
	return "10X98765432"[sum] == text[17]
}
