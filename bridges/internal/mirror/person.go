package mirror

import (
	"context"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
)

// linked returns the member behind each linked account. As in the tracker, a disabled member's account is a guest's.
func (s *session) linked(ctx context.Context) (map[string]api.Member, error) {
	members, err := all(func(page api.Page) (api.List[api.Member], error) {
		return api.MemberList.Call(ctx, s.socket, api.MemberListInput{Page: page})
	})
	linked := map[string]api.Member{}
	for _, member := range members {
		for _, identity := range member.Identities {
			if account, ok := strings.CutPrefix(identity, s.Name+":"); ok && !member.Disabled {
				linked[account] = member
			}
		}
	}
	return linked, err
}

// memberOf returns the member that a person has linked, or "" for a guest.
func (s *session) memberOf(ctx context.Context, person Person) (string, error) {
	linked, err := s.linked(ctx)
	return linked[person.ID].Name, err
}

// author returns the member who has sent an update, and refuses a guest.
func (s *session) author(ctx context.Context, u Update) (api.Member, error) {
	linked, err := s.linked(ctx)
	member, ok := linked[u.From.ID]
	if err == nil && !ok {
		err = words.Refuse(api.CodeForbidden, "room.guest")
	}
	return member, err
}

// sees narrows to one member what the bridge has read in its own name. The team room has no project.
func sees(member api.Member, project string) bool {
	return member.Projects == nil || project == "" || slices.Contains(member.Projects, project)
}

// projects lists the keys of the projects that an update's author sees.
func (s *session) projects(ctx context.Context, u Update) ([]string, error) {
	member, err := s.author(ctx, u)
	if err != nil {
		return nil, err
	}
	projects, err := all(func(page api.Page) (api.List[api.Project], error) {
		return api.ProjectList.Call(ctx, s.socket, api.ProjectListInput{Page: page})
	})
	var keys []string
	for _, project := range projects {
		if sees(member, project.Key) {
			keys = append(keys, project.Key)
		}
	}
	return keys, err
}
