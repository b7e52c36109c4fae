"""A ghost update and an assembly through petsc4py."""

from petsc4py import PETSc

grid = PETSc.DMDA().create([12, 10], dof=2, stencil_width=1, boundary_type=["periodic"] * 2)
owned, ghosted = grid.createGlobalVec(), grid.createLocalVec()
owned.array[:] = range(*owned.getOwnershipRange())
for _ in range(12):
    grid.globalToLocal(owned, ghosted)
    grid.localToGlobal(ghosted, owned, PETSc.InsertMode.ADD_VALUES)
    PETSc.Sys.Print(owned.norm())
