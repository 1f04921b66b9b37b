package table

import (
	"strings"
	"sync"
	"time"
)

// zoneHours has the offsets of the abbreviations that have one meaning in practice. CST, IST and AST have several.
var zoneHours = map[string]float64{
	"UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3,
	"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "AKST": -9, "AKDT": -8, "HST": -10,
	"WAT": 1, "SAST": 2, "EAT": 3, "PKT": 5, "HKT": 8, "SGT": 8, "JST": 9, "KST": 9,
	"AWST": 8, "ACST": 9.5, "ACDT": 10.5, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13,
}

// locations has the zones that were loaded, by name.
var locations sync.Map

func loadLocation(name string) (*time.Location, error) {
	if zone, ok := locations.Load(name); ok {
		return zone.(*time.Location), nil
	}
	zone, err := time.LoadLocation(name)
	if err == nil {
		locations.Store(name, zone)
	}
	return zone, err
}

// resolveZone gives a timestamp the offset that its zone's name stands for.
// An abbreviation is first looked for among those of the table's own zone.
func (r *Reader) resolveZone(col int, s *timestamp) error {
	s.zoned = true
	if strings.ContainsAny(s.zoneName, "/0123456789") { // Europe/Berlin, EST5EDT
		zone, err := loadLocation(s.zoneName)
		if err != nil {
			return r.Errorf(col, "names the zone %s, which is not known; write one such as Europe/Berlin", s.zoneName)
		}
		s.offset = s.in(time.UTC).Sub(s.in(zone))
		return nil
	}
	local := s.in(r.zone)
	for _, months := range []int{0, -4, 4, 6} { // the name may be that of the other season
		if name, seconds := local.AddDate(0, months, 0).Zone(); name == s.zoneName {
			s.offset = time.Duration(seconds) * time.Second
			return nil
		}
	}
	hours, known := zoneHours[s.zoneName]
	if !known {
		return r.Errorf(col, "has the zone %s, which may mean several; "+
			"set data.time_zone to the place that uses it, such as America/Chicago or Asia/Kolkata", s.zoneName)
	}
	s.offset = time.Duration(hours * float64(time.Hour))
	return nil
}
