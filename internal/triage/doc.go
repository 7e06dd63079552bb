// Package triage holds the decisions about a report or problem: how useful, how grave, whose, and how
// urgent. Each is a pure function, so production, previews and tests get the same answer.
package triage
