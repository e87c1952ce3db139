// The semi-Lagrangian half of MacCormack advection.
predicted[i] = source_at(path_through(vec3i(xyz)).behind).value;
