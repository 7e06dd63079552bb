// Package score says how far an engineer could act on a report, and whether it is critical. Each
// decision is a pure function, so production, previews and tests get the same answer.
package score
