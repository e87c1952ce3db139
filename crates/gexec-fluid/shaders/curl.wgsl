let spin = curl_at(vec3i(xyz));
curl[i] = vec4(spin, length(spin));
