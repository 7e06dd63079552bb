package domain

import "time"

// Brief is all that someone needs to start on a problem: its card, and what a card has no room for.
type Brief struct {
	Card
	// Evidence is the best that the problem's other reports hold. Like the card's accounts, it is agents' text.
	Evidence []Evidence
	// Customers and Tokens are the first of the problem's sources of each kind, MaxBriefSources at most.
	Customers, Tokens []string
	// RequestLinks lead to the requests in the team's logs.
	RequestLinks []string
	// Notes are the latest, oldest first.
	Notes []Note
}

// MaxBriefSources is how many customers, and how many tokens, a brief counts.
const MaxBriefSources = 1000

// Note is what an operator wrote about a problem for the team.
type Note struct {
	At           time.Time
	Author, Text string
}
