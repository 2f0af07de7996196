package api

import "github.com/valyala/fasthttp"

func alive(c call) error { return c.sendValue(fasthttp.StatusOK, map[string]string{"status": "ok"}) }

func (s *Server) ready(c call) error {
	if err := s.node.Writer.ReadyForNewThreads(); err != nil {
		return err
	}
	if s.opts.Cluster != nil {
		if err := s.opts.Cluster.Ready(); err != nil {
			return err
		}
	}
	return alive(c)
}
