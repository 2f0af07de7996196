package api_test

import (
	"testing"

	. "commentd/internal/testutil/testbed"
)

func TestNoFieldIsOverruledByARepeatOrAnotherCase(t *testing.T) {
	s := newSite(t)
	const malformed, badSetting = "400 bad_json", "422 bad_setting"
	for _, c := range [][4]string{
		{"POST", "moderators", `{"name":"A","role":"moderator","Role":"admin"}`, malformed},
		{"POST", "moderators", `{"name":"A","role":"moderator","role":"admin"}`, malformed},
		{"POST", "moderators", `{"name":"A","Channels":["news"]}`, malformed},
		{"PUT", "threads", `{"thread":"a","channel":"news","Channel":"sports"}`, malformed},
		{"PUT", "threads", `{"thread":"a","state":"hidden","state":"open"}`, malformed},
		{"PATCH", "settings", `{"guests":false,"Guests":true}`, badSetting},
		{"PATCH", "settings", `{"rate_limits":{"post":{"address":5,"address":0}}}`, malformed},
		{"PATCH", "settings", `{"rate_limits":{"Post":{"address":0}}}`, badSetting},
		{"PATCH", "settings", `{"guests":null,"routes":[{"prefix":"a","channel":"news","Channel":"sports"}]}`, badSetting},
	} {
		Equal(t, c[2], call(s.admin, c[0], "admin/"+c[1], c[2]), c[3])
	}
	Equal(t, "commands stored", s.node.Queue.Last(), 0)
}
