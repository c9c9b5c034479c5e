package telegram

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/go-telegram/bot/models"

	"uix.su/teamboard/bridges/internal/richtext"
)

// page is what a rich message holds, with its lists, tables and headings as Markdown.
type page struct {
	text  richtext.Text
	files []attachment
	// unreadable says that a part of it is left out.
	unreadable bool
}

// node is any part of a rich message: a block, an item, a cell, a caption or a stretch of text. They name their fields alike.
// The library has a type for each, and drops the words of a kind that it does not know, which one type for all keeps.
type node struct {
	media
	Type   string `json:"type"`
	Text   *node  `json:"text"`
	Blocks []node `json:"blocks"`
	Items  []node `json:"items"`

	Summary *node    `json:"summary"`
	Caption *node    `json:"caption"`
	Credit  *node    `json:"credit"`
	Cells   [][]node `json:"cells"`
	Button  *node    `json:"button"`
	Buttons []node   `json:"buttons"`

	Size        int              `json:"size"`
	Value       int              `json:"value"`
	Colspan     int              `json:"colspan"`
	Rowspan     int              `json:"rowspan"`
	HasCheckbox bool             `json:"has_checkbox"`
	IsChecked   bool             `json:"is_checked"`
	Language    string           `json:"language"`
	Expression  string           `json:"expression"`
	Emoji       string           `json:"alternative_text"`
	URL         string           `json:"url"`
	User        *models.User     `json:"user"`
	Location    *models.Location `json:"location"`

	// Text may also be a bare string, or an array of texts.
	plain string
	parts []node
}

func (n *node) UnmarshalJSON(data []byte) error {
	type fields node
	switch {
	case bytes.HasPrefix(data, []byte(`"`)):
		return json.Unmarshal(data, &n.plain)
	case bytes.HasPrefix(data, []byte("[")):
		return json.Unmarshal(data, &n.parts)
	}
	return json.Unmarshal(data, (*fields)(n))
}

// readPage returns what it could read, also with an error.
func readPage(data []byte) (p page, err error) {
	var root node
	err = json.Unmarshal(data, &root)
	p.text = p.blocks(root.Blocks)
	return p, err
}

func (p *page) blocks(blocks []node) (text richtext.Text) {
	for _, block := range blocks {
		text = richtext.Join("\n\n", text, p.block(block), inline(block.Caption, richtext.Format{}))
	}
	return text
}

func (p *page) block(n node) richtext.Text {
	files := n.attachments()
	p.files = append(p.files, files...)
	text := richtext.Join("\n\n", inline(n.Summary, richtext.Format{Bold: true}), p.blocks(n.Blocks), inline(&n, richtext.Format{}))
	switch models.RichBlockType(n.Type) {
	case models.RichBlockTypeSectionHeading:
		return richtext.Indent(text, strings.Repeat("#", min(max(n.Size, 1), 6))+" ", "")
	case models.RichBlockTypePreformatted:
		return richtext.Styled(text.String(), richtext.Format{Block: true, Language: n.Language})
	case models.RichBlockTypeBlockQuotation, models.RichBlockTypeExpandableBlockQuotation, models.RichBlockTypePullQuotation:
		return richtext.Quoted(text)
	case models.RichBlockTypeDivider:
		return richtext.Plain("---")
	case models.RichBlockTypeList:
		return p.list(n.Items)
	case models.RichBlockTypeTable:
		return table(n.Cells)
	case models.RichBlockTypeMap:
		return spot(nil, n.Location)
	case models.RichBlockTypeButtons:
		for _, button := range n.Buttons {
			text = richtext.Join(" · ", text, inline(&button, richtext.Format{}))
		}
	case models.RichBlockTypeAnchor, models.RichBlockTypeCollage, models.RichBlockTypeSlideshow:
	default:
		p.unreadable = p.unreadable || len(text) == 0 && len(files) == 0 && n.Text == nil
	}
	return text
}

func (p *page) list(items []node) (list richtext.Text) {
	for _, item := range items {
		marker := "- "
		if item.Value != 0 {
			marker = strconv.Itoa(item.Value) + ". "
		}
		rest := strings.Repeat(" ", len(marker))
		if item.HasCheckbox {
			marker += checkbox(item.IsChecked)
		}
		list = richtext.Join("\n", list, richtext.Indent(p.blocks(item.Blocks), marker, rest))
	}
	return list
}

var inCell = strings.NewReplacer("|", `\|`, "\n", " ")

// table leaves empty the places that a merged cell covers, and takes the first row for the heading that Markdown needs.
func table(rows [][]node) (text richtext.Text) {
	const widestSpan = 20
	cells, width := map[[2]int]richtext.Text{}, 0
	for y, row := range rows {
		x := 0
		for _, cell := range row {
			for _, covered := cells[[2]int{x, y}]; covered; _, covered = cells[[2]int{x, y}] {
				x++
			}
			across := min(max(cell.Colspan, 1), widestSpan)
			for i := range across * min(max(cell.Rowspan, 1), len(rows)-y) {
				cells[[2]int{x + i%across, y + i/across}] = nil
			}
			cells[[2]int{x, y}], width = inline(cell.Text, richtext.Format{}), max(width, x+across)
		}
	}
	for y := range rows {
		line := richtext.Plain("|")
		for x := range width {
			line = append(line, richtext.Run{Text: " "})
			for _, run := range cells[[2]int{x, y}] {
				line = append(line, richtext.Run{Text: inCell.Replace(run.Text), Format: run.Format})
			}
			line = append(line, richtext.Run{Text: " |"})
		}
		if text = richtext.Join("\n", text, line); y == 0 {
			text = append(text, richtext.Run{Text: "\n|" + strings.Repeat("---|", width)})
		}
	}
	return text
}

// inline reads a text that stands inside format.
func inline(n *node, format richtext.Format) richtext.Text {
	if n == nil {
		return nil
	}
	// Entities name the formats as rich text does.
	apply(&format, models.MessageEntity{Type: models.MessageEntityType(n.Type), User: n.User})
	format.Code, format.URL = format.Code || n.Expression != "", cmp.Or(n.URL, format.URL)
	text := slices.Concat(richtext.Styled(n.plain+n.Emoji+n.Expression, format), inline(n.Text, format), inline(n.Button, format))
	for _, part := range n.parts {
		text = append(text, inline(&part, format)...)
	}
	if credit := inline(n.Credit, format); len(credit) > 0 {
		text = richtext.Join(" ", text, richtext.Plain("—"), credit)
	}
	return text
}
