"""Two ranks swap a column of a matrix through mpi4py."""

import numpy
from mpi4py import MPI

comm = MPI.COMM_WORLD
peer = 1 - comm.rank
column = MPI.DOUBLE.Create_vector(300, 1, 5).Commit()
for use in range(20):
    ours = numpy.arange(1500.0).reshape(300, 5) + use + comm.rank
    theirs = numpy.zeros_like(ours)
    MPI.Request.Waitall([comm.Irecv([theirs, 1, column], peer), comm.Isend([ours, 1, column], peer)])
    assert (theirs[:, 0] == ours[:, 0] - comm.rank + peer).all() and not theirs[:, 1:].any()
column.Free()
