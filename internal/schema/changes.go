package schema

import (
	"fmt"
	"maps"
	"slices"

	"github.com/repgraph/repgraph/internal/layout/exact"
)

// Rename notes that what older files have at a path has another name.
func (s *Schema) Rename(path, name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if other, ok := s.changes.Renames[path]; ok && other != name {
		s.mistakes = append(s.mistakes, fmt.Errorf("%q is renamed to both %q and %q; keep one", path, other, name))
	}
	if s.changes.Renames == nil {
		s.changes.Renames = map[string]string{}
	}
	s.changes.Renames[path] = name
}

// Drop notes that what older files have at a path may be dropped.
func (s *Schema) Drop(path string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.changes.Drops == nil {
		s.changes.Drops = map[string]bool{}
	}
	s.changes.Drops[path] = true
}

// AddMigration declares a migration, or else the mistake that the caller has found in it.
func (s *Schema) AddMigration(m exact.Migration, mistake error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if mistake != nil {
		s.mistakes = append(s.mistakes, fmt.Errorf("a migration of %q: %w", m.Name, mistake))
		return
	}
	s.changes.Migrations = append(s.changes.Migrations, m)
}

// Changes returns a copy of the renames, drops and migrations that the schema has by now.
func (c *Catalog) Changes() *exact.Changes {
	s := c.schema
	s.mu.Lock()
	defer s.mu.Unlock()
	return &exact.Changes{
		Renames: maps.Clone(s.changes.Renames), Drops: maps.Clone(s.changes.Drops), Migrations: slices.Clone(s.changes.Migrations),
	}
}
