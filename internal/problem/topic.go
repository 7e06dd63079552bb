package problem

import (
	"slices"

	"earshot/internal/domain"
)

// nameTopics gives the change's events their public names. A problem closes and opens again in many ways, so those
// two topics follow from its state, and not from the command.
func (c *Change) nameTopics() {
	for i := range c.events {
		c.events[i].topic = c.topicOf(&c.events[i])
	}
	closed, wasClosed := c.Status == domain.StatusResolved, c.before.Status == domain.StatusResolved
	switch {
	case closed && c.Resolution != c.before.Resolution:
		c.ensureTopic(domain.TopicResolved, domain.EventResolved)
	case wasClosed && !closed:
		c.ensureTopic(domain.TopicRegressed, domain.EventReopened)
	}
}

func (c *Change) topicOf(e *Event) domain.Topic {
	switch {
	case e.Kind == domain.EventCreated, e.Kind == domain.EventSplit && c.before.FirstReportID == "":
		return domain.TopicOpened
	case e.Kind == domain.EventAssigned:
		return domain.TopicAssigned
	case e.Kind == domain.EventEvidenceAttached:
		return domain.TopicEvidence
	case e.Kind == domain.EventRegressed:
		return domain.TopicRegressed
	case c.Status == domain.StatusResolved && !e.Announce:
		return ""
	case e.Kind == domain.EventCritical, e.Kind == domain.EventCriticalAgain:
		return domain.TopicCritical
	case e.Kind == domain.EventSpiked:
		return domain.TopicSpiked
	}
	return ""
}

// ensureTopic gives the topic to the last event that has none, or else to a new event of that kind.
func (c *Change) ensureTopic(topic domain.Topic, kind domain.EventKind) {
	if slices.ContainsFunc(c.events, func(e Event) bool { return e.topic == topic }) {
		return
	}
	for i, e := range slices.Backward(c.events) {
		if e.topic == "" {
			c.events[i].topic = topic
			return
		}
	}
	c.Record(Event{Kind: kind, topic: topic})
}
