package api

// Route is a route's method and pattern.
type Route struct{ Method, Pattern string }

// Routes lists the API's routes.
func (s *Server) Routes() (routes []Route) {
	for _, r := range s.routes() {
		routes = append(routes, Route{r.method, r.pattern})
	}
	return routes
}
