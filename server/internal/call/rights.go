package call

import (
	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
)

// guestMay lists what a bridge may do for an unlinked identity: talk, with attachments.
var guestMay = map[string]bool{api.ChatSend.Name: true, api.ChatEdit.Name: true, "file.put": true}

// checkRights applies the rights that the declaration states, and then asks the judge.
func (c *Call) checkRights() error {
	spec, bridge := c.spec, c.Actor.Kind == api.KindBridge
	if c.Envelope.IdempotencyKey == "" && spec.Write {
		if len(c.headerKey) > maxKeyLength || CheckText("", c.headerKey) != nil {
			return words.Invalid("Idempotency-Key", "input.max_length", "count", maxKeyLength)
		}
		c.Envelope.IdempotencyKey = c.headerKey
	}
	if identity := c.Envelope.OnBehalfOf; identity != "" {
		if !bridge {
			return words.Refuse(api.CodeForbidden, "rights.on_behalf")
		}
		c.Actor = ActingFor(c.Roster, c.Actor, identity)
	}
	switch actor := c.Actor; {
	case actor.Guest && !guestMay[spec.Name]:
		return words.Refuse(api.CodeForbidden, "rights.guest", "identity", c.Envelope.OnBehalfOf)
	case bridge && spec.Write && !spec.Bridge:
		return words.Refuse(api.CodeForbidden, "rights.bridge", "deed", Deed(spec))
	}
	if c.Transport == MCP && spec.Write {
		c.Actor.Runner = false // whoever calls over MCP is a model, and so takes no check and no command
	}
	if err := c.Actor.MayCall(spec); err != nil {
		return err
	}
	return c.Pipeline.judge.Request(c, spec, c.input.fields)
}

// MayCall refuses an actor whose level or token an operation's declaration does not admit.
func (a Actor) MayCall(spec *api.Spec) error {
	switch {
	case a.Delegate && spec.Write && !spec.Delegate:
		return words.Refuse(api.CodeForbidden, "rights.delegate", "deed", Deed(spec))
	case spec.HumanOnly && !a.Person():
		return words.Refuse(api.CodeForbidden, "rights.person", "act", Deed(spec))
	case !a.Level.AtLeast(spec.Level):
		return a.Need(spec.Level, Deed(spec).Key)
	}
	return nil
}
