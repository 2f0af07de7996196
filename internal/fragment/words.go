package fragment

import (
	"regexp"
	"strconv"
	"strings"
)

type language struct {
	tag    string
	column int // of words
}

var (
	english = language{"en", 0}
	chinese = language{"zh-CN", 1}

	namesChinese = regexp.MustCompile(`(?i)^zh([-_]|$)`).MatchString
)

var words = map[string][2]string{
	"comments":  {"{} comments", "{} 条评论"},
	"comment":   {"1 comment", "1 条评论"},
	"heading":   {"Comments", "评论"},
	"empty":     {"No comments yet.", "还没有评论。"},
	"closed":    {"Comments are closed.", "评论已关闭。"},
	"noscript":  {"Turn on JavaScript to join the discussion.", "启用 JavaScript 后即可参与讨论。"},
	"newest":    {"Newest", "最新"},
	"pinned":    {"Pinned", "置顶"},
	"all":       {"All comments", "全部评论"},
	"anonymous": {"Anonymous", "匿名网友"},
	"guest":     {"Guest", "游客"},
	"user":      {"Member", "用户"},
	"staff":     {"Staff", "官方"},
	"floor":     {"#{}", "{} 楼"},
	"edited":    {"edited", "已编辑"},
	"removed":   {"This comment was removed.", "该评论已删除。"},
	"up":        {"Agree", "支持"},
	"down":      {"Disagree", "反对"},
	"pages":     {"Pages of comments", "评论分页"},
	"previous":  {"Previous", "上一页"},
	"next":      {"Next", "下一页"},
}

// word returns a phrase, with the numbers in place of its braces.
func (l language) word(key string, numbers ...int) string {
	phrase := words[key][l.column]
	for _, n := range numbers {
		phrase = strings.Replace(phrase, "{}", number(n), 1)
	}
	return phrase
}

// number groups the digits of a count, which both languages do alike.
func number(n int) string {
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}
