// Package webcases holds a real server to the tables in web/cases. The web
// application's tests read the same tables, so a rule that the browser copies
// cannot change on one side alone.
package webcases
