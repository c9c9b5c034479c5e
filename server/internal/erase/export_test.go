package erase

// ProjectRows and MemberRows let a test hold the lists of tables against the database's catalogue.
var (
	ProjectRows = projectRows
	MemberRows  = memberRows
)
