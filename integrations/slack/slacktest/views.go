package slacktest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"
)

// View is a modal that was opened for a user.
type View struct {
	ID, User        string
	CallbackID      string
	PrivateMetadata string

	blocks []block
}

type trigger struct {
	user string
	at   time.Time
	used bool
}

// Views lists the modals opened for a user, oldest first.
func (s *Server) Views(userID string) []View {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.views), func(v View) bool { return v.User != userID })
}

func (s *Server) openView(r request) answer {
	t := s.triggers[r.args["trigger_id"]]
	switch {
	case t == nil:
		return refuse("invalid_trigger_id")
	case t.used:
		return refuse("trigger_exchanged")
	case time.Since(t.at) > cmp.Or(s.options.TriggerLifetime, 3*time.Second):
		return refuse("trigger_expired")
	}
	view, err := readView(r.args["view"])
	if err != nil {
		return s.violate(r, "invalid_arguments", err.Error())
	}
	t.used = true
	view.ID, view.User = fmt.Sprintf("V%08d", len(s.views)+1), t.user
	s.views = append(s.views, view)
	return answer{"view": answer{"id": view.ID, "type": "modal"}}
}

func readView(raw string) (View, error) {
	var sent struct {
		Title           *text   `json:"title"`
		Submit          *text   `json:"submit"`
		CallbackID      string  `json:"callback_id"`
		PrivateMetadata string  `json:"private_metadata"`
		Blocks          []block `json:"blocks"`
	}
	if err := json.Unmarshal([]byte(raw), &sent); err != nil {
		return View{}, err
	}
	err := errors.Join(sent.Title.check("title", 24, true), checkBlocks(sent.Blocks, maxViewBlocks),
		within("private_metadata", length(sent.PrivateMetadata), 0, 3000))
	if slices.ContainsFunc(sent.Blocks, func(b block) bool { return b.Type == "input" }) {
		err = errors.Join(err, sent.Submit.check("submit", 24, true))
	}
	return View{CallbackID: sent.CallbackID, PrivateMetadata: sent.PrivateMetadata, blocks: sent.Blocks}, err
}

// state fills in a view's inputs: the typed text goes into its text box, and ticks into its check boxes.
func (v View) state(typed string, ticked []string) (answer, error) {
	values := answer{}
	for _, b := range v.blocks {
		if b.Type != "input" {
			continue
		}
		value, filled := answer{"type": b.Element.Type, "value": typed}, typed != ""
		if b.Element.Type == "checkboxes" {
			selected := []answer{}
			for _, option := range b.Element.Options {
				if slices.Contains(ticked, option.Value) {
					selected = append(selected, answer{"value": option.Value})
				}
			}
			if len(selected) != len(ticked) {
				return nil, fmt.Errorf("the modal does not offer all of %q", ticked)
			}
			value, filled = answer{"type": b.Element.Type, "selected_options": selected}, len(selected) > 0
		}
		if !filled && !b.Optional {
			return nil, fmt.Errorf("%q must be filled in", b.Label.Text)
		}
		values[b.BlockID] = answer{b.Element.ActionID: value}
	}
	return answer{"values": values}, nil
}
