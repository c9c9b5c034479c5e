package github

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

const documentation = "https://docs.github.com/rest"

// object is a JSON object. Replies are not made of a client library's types, whose mistakes they would share.
type object map[string]any

func (o object) with(more object) object {
	maps.Copy(o, more)
	return o
}

type reply struct {
	status int
	body   any
}

func ok(body any) reply      { return reply{http.StatusOK, body} }
func created(body any) reply { return reply{http.StatusCreated, body} }
func notFound() reply        { return refuse(http.StatusNotFound, "Not Found") }

func refuse(status int, message string) reply {
	return reply{status, object{"message": message, "documentation_url": documentation, "status": strconv.Itoa(status)}}
}

// invalid is a 422 whose cause is an object.
func invalid(resource, field, code, message string) reply {
	cause := object{"resource": resource, "field": field, "code": code, "message": message}
	maps.DeleteFunc(cause, func(_ string, value any) bool { return value == "" })
	answer := refuse(http.StatusUnprocessableEntity, "Validation Failed")
	answer.body.(object)["errors"] = []object{cause}
	return answer
}

// unprocessable is a 422 whose cause is a bare string, as those of reviews are.
func unprocessable(cause string) reply {
	answer := refuse(http.StatusUnprocessableEntity, "Unprocessable Entity")
	answer.body.(object)["errors"] = []string{cause}
	return answer
}

// page renders the page that a call asks for, and links to the others.
func page[T any](c *call, items []T, render func(T) object) []object {
	size, _ := strconv.Atoi(c.query("per_page"))
	number, _ := strconv.Atoi(c.query("page"))
	size, number = min(cmp.Or(max(size, 0), 30), 100), max(number, 1)
	var links []string
	link := func(relation string, number int) {
		query := c.request.URL.Query()
		query.Set("page", strconv.Itoa(number))
		links = append(links, fmt.Sprintf(`<%s?%s>; rel="%s"`, c.addressByID(), query.Encode(), relation))
	}
	if last := (len(items) + size - 1) / size; number < last {
		link("next", number+1)
		link("last", last)
	}
	if number > 1 {
		link("prev", number-1)
		link("first", 1)
	}
	if links != nil {
		c.header.Set("Link", strings.Join(links, ", "))
	}
	return each(items[min((number-1)*size, len(items)):min(number*size, len(items))], render)
}

// each never returns nil, which JSON would show as null.
func each[T, U any](items []T, render func(T) U) []U {
	rendered := make([]U, len(items))
	for i, item := range items {
		rendered[i] = render(item)
	}
	return rendered
}

func filter[T any](items []T, keep func(T) bool) []T {
	kept := []T{}
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func texts(list gjson.Result) []string { return each(list.Array(), gjson.Result.String) }

func orNull[T comparable](value T) any {
	var zero T
	if value == zero {
		return nil
	}
	return value
}

// identified starts the object of something that has an id.
func identified(kind string, id int64) object {
	return object{"id": id, "node_id": base64.StdEncoding.EncodeToString(fmt.Append(nil, kind, id))}
}
