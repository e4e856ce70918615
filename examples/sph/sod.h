/* Sod's shock tube, on the host: its first state, its exact solution, and files about it. Functions
 * that return false have said why. */
#ifndef SPH_SOD_H
#define SPH_SOD_H

#include "particle.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SOD_END_TIME 0.2

enum { SOD_LEAST_RESOLUTION = 16, SOD_MOST_RESOLUTION = 16384, SOD_MOST_STRIPS = 1024 };

/* Everything that a checkpoint holds but the particles. */
typedef struct sod_state {
    uint32_t resolution; /* Particles along a unit length of the dense gas. */
    uint32_t strips;     /* The tube's width, in units of 17 of those particles. */
    uint64_t steps;
    double time;
    double dt; /* Of the next step. */
    double first_energy;
} sod_state;

typedef struct sod_gas {
    double density, velocity, pressure;
} sod_gas;

tube sod_tube(const sod_state *state);

/* Returns the number of particles, and stores them unless `particles` is NULL. */
size_t sod_particles(const sod_state *state, particle *particles);

sod_gas sod_exact(double x, double time);
sod_gas sod_gas_of(const particle *p);

/* Thermal and kinetic, for each unit of a particle's mass. */
double sod_energy(const particle *particles, size_t count);

/* The mean of |density - exact density| over the length from -0.5 to 0.5. */
double sod_density_error(const sod_state *state, const particle *particles, size_t count);

/* The file is replaced at once or not at all. */
bool checkpoint_save(const char *path, const sod_state *state, const particle *particles);

/* The caller frees the particles, also after a failure. */
bool checkpoint_load(const char *path, sod_state *state, particle **particles);

/* An SVG of density, velocity and pressure against the exact solution. */
bool plot_save(const char *path, double time, const particle *particles, size_t count);

/* A CSV file with a line for each particle. */
bool table_save(const char *path, const particle *particles, size_t count);

#endif
