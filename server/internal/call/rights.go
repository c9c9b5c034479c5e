package call

import "uix.su/teamboard/api"

// guestMay lists what a bridge may do for an unlinked identity: talk, with attachments.
var guestMay = map[string]bool{api.ChatSend.Name: true, api.ChatEdit.Name: true, "file.put": true}

// checkRights applies the rights that the declaration states, and then asks the judge.
func (c *Call) checkRights() error {
	spec, bridge := c.spec, c.Actor.Kind == api.KindBridge
	if c.Envelope.IdempotencyKey == "" && spec.Write {
		if len(c.headerKey) > maxKeyLength || CheckText("", c.headerKey) != nil {
			return api.Invalid("Idempotency-Key", "give up to %d characters of text", maxKeyLength)
		}
		c.Envelope.IdempotencyKey = c.headerKey
	}
	if identity := c.Envelope.OnBehalfOf; identity != "" {
		if !bridge {
			return api.Errorf(api.CodeForbidden, "only a bridge may send on_behalf_of")
		}
		c.Actor = ActingFor(c.Roster, c.Actor, identity)
	}
	switch actor := c.Actor; {
	case actor.Guest && !guestMay[spec.Name]:
		return api.Errorf(api.CodeForbidden, "%s is linked to no member, and a guest can only talk; link the account first", c.Envelope.OnBehalfOf)
	case bridge && spec.Write && !spec.Bridge:
		return actor.Refuse("a bridge cannot call %s", spec.Name)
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
		return a.Refuse("a delegate token cannot call %s", spec.Name)
	case spec.HumanOnly && !a.Person():
		return a.Refuse("only a person may call %s", spec.Name)
	}
	return a.Need(spec.Level, "call "+spec.Name)
}
