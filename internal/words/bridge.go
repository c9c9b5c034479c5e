package words

import (
	"strings"

	"uix.su/teamboard/api"
)

// OfBridgeWarning words a warning about the bridge of a service and a member.
func OfBridgeWarning(service, member string, warning api.BridgeWarning) Phrase {
	args := map[string]string{"member": member, "variable": "TEAMBOARD_" + strings.ToUpper(service) + "_TOKEN"}
	return Stored("warning."+warning.Code, args, warning.Text)
}
