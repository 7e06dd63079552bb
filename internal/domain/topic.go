package domain

// Topic is the public name of an event that webhooks can receive. Most events have none.
type Topic string

// The topics.
const (
	TopicOpened   Topic = "problem.opened"
	TopicCritical Topic = "problem.critical"
	TopicSpiked   Topic = "problem.spiked"
	// TopicRegressed means that a resolved problem is open again, whether a report or an operator did it.
	TopicRegressed Topic = "problem.regressed"
	TopicAssigned  Topic = "problem.assigned"
	// TopicResolved covers every resolution: fixed, ignored, rejected and merged.
	TopicResolved Topic = "problem.resolved"
	TopicEvidence Topic = "evidence.attached"
)

// Topics lists every topic.
var Topics = []Topic{
	TopicOpened, TopicCritical, TopicSpiked, TopicRegressed, TopicAssigned, TopicResolved, TopicEvidence,
}
