/* Integrates atoms bound by a Morse potential, tracking forces and both energies. */
#include "workload.h"

#define DIM 3

static const double well_depth = 0.8, stiffness = 1.4, bond_length = 1.1, mass = 2.0;

/* Stores a - b in delta and returns its length. */
static double separation(const double *a, const double *b, double *delta)
{
    double squared = 0.0;
    for (int d = 0; d < DIM; d++) {
        delta[d] = a[d] - b[d];
        squared += delta[d] * delta[d];
    }
    return sqrt(squared);
}

/* Returns the pair energy at distance r and stores its derivative in slope. */
static double morse(double r, double *slope)
{
    double decay = exp(-stiffness * (r - bond_length));
    *slope = 2.0 * well_depth * stiffness * decay * (1.0 - decay);
    return well_depth * decay * (decay - 2.0);
}

void compute_forces(int n, double position[][DIM], double velocity[][DIM], double force[][DIM],
                    double *potential_energy, double *kinetic_energy)
{
    double potential = 0.0, kinetic = 0.0;
    double delta[DIM];

#pragma kernel_start reduction(+:potential,kinetic)
    //omp parallel for private(delta) reduction(+:potential,kinetic)
    for (int i = 0; i < n; i++) { /* { dg-optimized "loop over 'i' runs in parallel as a reduction" } */
        for (int d = 0; d < DIM; d++)
            force[i][d] = 0.0;

        for (int j = 0; j < n; j++) {
            if (j == i)
                continue;
            double slope;
            double r = separation(position[i], position[j], delta);
            potential += 0.5 * morse(r, &slope);
            for (int d = 0; d < DIM; d++)
                force[i][d] -= slope * delta[d] / r;
        }

        for (int d = 0; d < DIM; d++)
            kinetic += 0.5 * mass * velocity[i][d] * velocity[i][d];
    }
#pragma kernel_end

    *potential_energy = potential;
    *kinetic_energy = kinetic;
}

int main(int argc, char **argv)
{
    read_arguments(argc, argv);
    int n = pick(2000, 67);
    int side = pick(13, 5);
    int steps = pick(5, 3);
    double dt = 0.005;

    double (*position)[DIM] = allocate(n, sizeof *position);
    double (*velocity)[DIM] = allocate(n, sizeof *velocity);
    double (*force)[DIM] = allocate(n, sizeof *force);
    for (int i = 0; i < n; i++) {
        int site[DIM] = {i % side, i / side % side, i / side / side};
        for (int d = 0; d < DIM; d++) {
            position[i][d] = site[d] + random_real(-0.15, 0.15);
            velocity[i][d] = random_real(-0.5, 0.5);
        }
    }

    double potential = 0.0, kinetic = 0.0, seconds = 0.0;
    for (int step = 0; step < steps; step++) {
        double start = now();
        compute_forces(n, position, velocity, force, &potential, &kinetic);
        seconds += now() - start;

        for (int i = 0; i < n; i++) {
            for (int d = 0; d < DIM; d++) {
                velocity[i][d] += dt * force[i][d] / mass;
                position[i][d] += dt * velocity[i][d];
            }
        }
    }
    print_time(seconds);

    print_value("potential", potential);
    print_value("kinetic", kinetic);
    print_value("force", weighted_sum((double *)force, n * DIM));
    print_value("position", weighted_sum((double *)position, n * DIM));
    free(position);
    free(velocity);
    free(force);
    return 0;
}

/* { dg-args "small" } { dg-parallel } */
/* { dg-regrouped potential kinetic } { dg-rerun "OMP_NUM_THREADS=2" cpu } */
