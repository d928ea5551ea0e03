package mention

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// maxDepth allows 16 levels of list, each a list and an item. Goldmark's work on a line grows with
// the depth, so text nested deeper is not parsed and mentions nobody.
const maxDepth = 2 * 16

// blockParser leaves HTML and tables as paragraphs, and the inside of a block to maskInline.
var blockParser = parser.NewParser(parser.WithBlockParsers(
	util.Prioritized(parser.NewSetextHeadingParser(), 100),
	util.Prioritized(parser.NewThematicBreakParser(), 200),
	util.Prioritized(shallow{parser.NewListParser()}, 300),
	util.Prioritized(parser.NewListItemParser(), 400),
	util.Prioritized(parser.NewCodeBlockParser(), 500),
	util.Prioritized(parser.NewATXHeadingParser(), 600),
	util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
	util.Prioritized(shallow{parser.NewBlockquoteParser()}, 800),
	util.Prioritized(parser.NewParagraphParser(), 1000),
))

// shallow opens no container inside one that is already too deep.
type shallow struct{ parser.BlockParser }

func (s shallow) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	// Inside a list, the list parser only clears its own state before the next item.
	if parent.Kind() != ast.KindList && tooDeep(parent) {
		return nil, parser.NoChildren
	}
	return s.BlockParser.Open(parent, reader, pc)
}

func tooDeep(container ast.Node) bool {
	depth := 0
	for n := container.Parent(); n != nil; n = n.Parent() {
		depth++
	}
	return depth > maxDepth
}

// proseBlocks gives the paragraphs and headings outside block quotes that hold an at sign.
func proseBlocks(source []byte) []string {
	var blocks []string
	var visit func(container ast.Node)
	visit = func(container ast.Node) {
		if tooDeep(container) {
			return
		}
		for n := container.FirstChild(); n != nil; n = n.NextSibling() {
			switch n.Kind() {
			case ast.KindList, ast.KindListItem:
				visit(n)
			case ast.KindParagraph, ast.KindTextBlock, ast.KindHeading:
				if block := n.Lines().Value(source); bytes.IndexByte(block, '@') >= 0 {
					blocks = append(blocks, string(block))
				}
			}
		}
	}
	visit(blockParser.Parse(text.NewReader(source)))
	return blocks
}
