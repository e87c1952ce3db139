// The body of an `each` program, for particle `i`.
var particle = particles[i];
particle.velocity.y -= 8.0 * frame.dt;
particle.position += frame.dt * particle.velocity;
if particle.position.y < 0.0 {
    particle.position.y = 0.0;
    particle.velocity *= vec3(0.6, -0.3, 0.6);
}
particle.life -= frame.dt;
particles[i] = particle;
