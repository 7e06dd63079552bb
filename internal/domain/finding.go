package domain

// Finding is the outcome of one check of an installation, as `earshot doctor` and the dashboard show it.
type Finding struct {
	// Check names what was looked at, such as "Slack channel C0ALERTS".
	Check string `json:"check"`
	OK    bool   `json:"ok"`
	// Skipped means that there was nothing to check, as with a service that is not set up. OK is then true.
	Skipped bool   `json:"skipped,omitempty"`
	Detail  string `json:"detail,omitempty"`
	// Fix tells an operator what to do. It is empty when the check passed.
	Fix string `json:"fix,omitempty"`
}

// Passed is the finding of a check that found nothing wrong.
func Passed(check, detail string) Finding { return Finding{Check: check, OK: true, Detail: detail} }

// Skipped is the finding of a check that had nothing to look at.
func Skipped(check, detail string) Finding {
	return Finding{Check: check, OK: true, Skipped: true, Detail: detail}
}

// Failed is the finding of a check that found a fault.
func Failed(check, detail, fix string) Finding {
	return Finding{Check: check, Detail: detail, Fix: fix}
}
