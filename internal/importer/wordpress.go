package importer

import (
	"bufio"
	"cmp"
	"encoding/xml"
	"html"
	"strings"
	"time"
)

// wordPressSpace is in the name of every version's namespace, under http and https.
const wordPressSpace = "wordpress.org/export/"

var wordPressStatuses = map[string]string{"1": "approved", "0": "pending", "hold": "pending", "trash": "deleted", "post-trashed": "deleted"}

// wordPressPost is what an item says before its comments.
type wordPressPost struct {
	id, link, title, date, dateGMT, status, password string
}

func readWordPress(text *bufio.Reader, take func(*record) error) error {
	return readXML(text, func(d *document, _ xml.StartElement) error { // the channel
		return d.children(func(child xml.StartElement) error {
			if child.Name.Local != "item" {
				return nil
			}
			return readWordPressItem(d, take)
		})
	})
}

func readWordPressItem(d *document, take func(*record) error) error {
	var p wordPressPost
	wanted := fields{
		"post_id": &p.id, "link": &p.link, "title": &p.title, "post_date": &p.date, "post_date_gmt": &p.dateGMT,
		"status": &p.status, "post_password": &p.password,
	}
	return d.children(func(child xml.StartElement) error {
		if child.Name.Local != "comment" || !strings.Contains(child.Name.Space, wordPressSpace) {
			return wanted.read(d, child)
		}
		rec, err := p.readComment(d)
		if err != nil {
			return err
		}
		return take(rec)
	})
}

func (p *wordPressPost) readComment(d *document) (*record, error) {
	rec := &record{line: d.line(), article: &article{
		id: p.id, url: p.link, title: html.UnescapeString(p.title), published: p.inUTC(p.date, p.dateGMT),
		private: p.status == "private" || p.password != "",
	}}
	var id, parent, name, user, content, date, dateGMT, approved, kind string
	err := fields{
		"comment_id": &id, "comment_parent": &parent, "comment_author": &name, "comment_user_id": &user, "comment_author_email": &rec.email,
		"comment_content": &content, "comment_date": &date, "comment_date_gmt": &dateGMT, "comment_approved": &approved, "comment_type": &kind,
	}.readAll(d)
	rec.ID, rec.Parent, rec.AuthorID = unlessZero(id), unlessZero(parent), unlessZero(user)
	rec.Name, rec.Text = scalar(html.UnescapeString(name)), scalar(plainText(content))
	rec.Time, rec.Status = scalar(p.inUTC(date, dateGMT)), scalar(cmp.Or(wordPressStatuses[approved], approved))
	// Plug-ins keep orders' notes and logs as comments too, and those are nobody's to read.
	rec.pingback = kind != "" && kind != "comment" && kind != "review"
	rec.checkUTF8()
	return rec, err
}

func unlessZero(id string) identifier {
	if id == "0" {
		return ""
	}
	return identifier(id)
}

// inUTC returns a time that WordPress gives in the site's zone and in GMT, either of which may be
// zero. The post's own two dates show how far apart they are.
func (p *wordPressPost) inUTC(local, gmt string) string {
	isZero := func(date string) bool { return date == "" || strings.HasPrefix(date, "0000") }
	if !isZero(gmt) {
		return gmt
	} else if isZero(local) {
		return ""
	}
	t, err := time.Parse(time.DateTime, local)
	postLocal, localErr := time.Parse(time.DateTime, p.date)
	postGMT, gmtErr := time.Parse(time.DateTime, p.dateGMT)
	if offset := postLocal.Sub(postGMT); cmp.Or(err, localErr, gmtErr) == nil && offset.Abs() <= 14*time.Hour {
		return t.Add(-offset).Format(time.DateTime)
	}
	return local
}
