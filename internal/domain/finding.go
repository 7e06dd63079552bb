package domain

// Finding is the outcome of one check of an installation, as `earshot doctor` and the dashboard show it.
type Finding struct {
	// Check names what was looked at, such as "Slack channel C0ALERTS".
	Check  string `json:"check"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail,omitempty"`
	// Fix tells an operator what to do. It is empty when the check passed.
	Fix string `json:"fix,omitempty"`
}
