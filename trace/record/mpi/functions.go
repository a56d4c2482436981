// Package mpi is the table of the MPI functions that the recorder intercepts, with their parameters.
// The preloaded C library is generated from it, and journals are read by it.
package mpi

import (
	"hash/fnv"
	"slices"
	"strings"
)

// Class says how the recorder treats a function.
type Class uint8

// The classes.
const (
	Modelled    Class = iota // its arguments and results are recorded
	Poll                     // the same, and calls that fail are folded into a count
	Unsupported              // it may communicate, and only its name is recorded
	Hidden                   // it does not communicate, but may call MPI itself
	Local                    // it only asks or computes, and its name is recorded if MPI rejects it
)

// MostParams is the most parameters that any MPI function has. All are integers or pointers, so a wrapper that
// does not look at them can pass on that many words.
const MostParams = 13

// A Function is an MPI function. Its ID is its place in Functions.
type Function struct {
	ID     int
	Name   string // without "MPI_", such as "Isend"
	Class  Class
	Params []Param
}

// Has reports whether the function has a parameter with this role.
func (f *Function) Has(role Role) bool {
	return slices.ContainsFunc(f.Params, func(p Param) bool { return p.Role == role })
}

// HasLargeForm reports whether MPI 4 may have the function with large counts too, under its name and "_c".
func (f *Function) HasLargeForm() bool {
	takesCount := func(p Param) bool { return p.CType(true) != p.CType(false) }
	switch f.Name {
	case "Type_create_darray", "Type_create_resized", "Op_create":
		return true
	}
	return f.Class >= Unsupported || slices.ContainsFunc(f.Params, takesCount)
}

// Each row has names, a colon and their parameters. A name that ends in + also has a non-blocking form,
// whose name starts with I and which has a new request as its last parameter.
const modelled = `
Init: _ptr _ptr
Init_thread: _ptr _ptr _int _ptr
Finalize:
Abort: comm code

Send+ Ssend+ Bsend+ Rsend+: sbuf scount stype dest tag comm
Send_init Ssend_init Bsend_init Rsend_init: sbuf scount stype dest tag comm newrequest
Recv: rbuf rcount rtype source rtag comm statuses[1]
Irecv Recv_init: rbuf rcount rtype source rtag comm newrequest
Sendrecv: sbuf scount stype dest tag rbuf rcount rtype source rtag comm statuses[1]
Isendrecv: sbuf scount stype dest tag rbuf rcount rtype source rtag comm newrequest
Sendrecv_replace: buf count type dest tag source rtag comm statuses[1]
Isendrecv_replace: buf count type dest tag source rtag comm newrequest
Probe: source rtag comm statuses[1]
Mprobe: source rtag comm newmessage statuses[1]
Mrecv: rbuf rcount rtype messagevar statuses[1]
Imrecv: rbuf rcount rtype messagevar newrequest

Start Cancel Request_free: requests[1]
Startall: n requests[n]
Wait: requests[1] statuses[1]
Waitall: n requests[n] statuses[n]
Waitany: n requests[n] index statuses[1]
Waitsome: n requests[n] completed indices[n] statuses[n]
Grequest_start: _ptr _ptr _ptr _ptr newrequest

Barrier+: comm
Bcast+: buf count type root comm
Reduce+: sbuf rbuf count type op root comm
Allreduce+ Scan+ Exscan+ Reduce_scatter_block+: sbuf rbuf count type op comm
Reduce_scatter+: sbuf rbuf rcounts[members] type op comm
Gather+ Scatter+: sbuf scount stype rbuf rcount rtype root comm
Gatherv+: sbuf scount stype rbuf rcounts[root] rdispls[root] rtype root comm
Scatterv+: sbuf scounts[root] sdispls[root] stype rbuf rcount rtype root comm
Allgather+ Alltoall+ Neighbor_allgather+ Neighbor_alltoall+: sbuf scount stype rbuf rcount rtype comm
Allgatherv+: sbuf scount stype rbuf rcounts[peers] rdispls[peers] rtype comm
Alltoallv+: sbuf scounts[sent] sdispls[sent] stype rbuf rcounts[peers] rdispls[peers] rtype comm
Alltoallw+: sbuf scounts[sent] sdispls[sent] stypes[sent] rbuf rcounts[peers] rdispls[peers] rtypes[peers] comm
Neighbor_allgatherv+: sbuf scount stype rbuf rcounts[sources] rdispls[sources] rtype comm
Neighbor_alltoallv+: sbuf scounts[dests] sdispls[dests] stype rbuf rcounts[sources] rdispls[sources] rtype comm
Neighbor_alltoallw+: sbuf scounts[dests] sbytes[dests] stypes[dests]
	rbuf rcounts[sources] rbytes[sources] rtypes[sources] comm

Comm_dup: comm newcomm
Comm_dup_with_info: comm _info newcomm
Comm_idup: comm futurecomm newrequest
Comm_idup_with_info: comm _info futurecomm newrequest
Comm_split: comm color key newcomm
Comm_split_type: comm color key _info newcomm
Comm_create: comm _group newcomm
Comm_create_group: comm group tag newcomm
Cart_create: comm n sizes[n] _ptr _int newcomm
Graph_create: comm _int _ptr _ptr _int newcomm
Cart_sub: comm _ptr newcomm
Dist_graph_create: comm _int _ptr _ptr _ptr _ptr _info _int newcomm
Dist_graph_create_adjacent: comm _int _ptr _ptr _int _ptr _ptr _info _int newcomm
Intercomm_create: comm root peercomm dest tag newcomm
Intercomm_merge: comm _int newcomm
Comm_free: commvar
Comm_set_name: comm name

Type_contiguous: count type newtype
Type_vector: count scount stride type newtype
Type_create_hvector Type_hvector: count scount bytestride type newtype
Type_indexed: count lengths[count] starts[count] type newtype
Type_create_hindexed Type_hindexed: count lengths[count] sbytes[count] type newtype
Type_create_indexed_block: count scount starts[count] type newtype
Type_create_hindexed_block: count scount sbytes[count] type newtype
Type_create_struct Type_struct: count lengths[count] sbytes[count] stypes[count] newtype
Type_create_subarray: n sizes[n] lengths[n] starts[n] order type newtype
Type_create_darray: _int _int _int _ptr _ptr _ptr _ptr _int type newtype
Type_create_resized: type lb extent newtype
Type_dup: type newtype
Type_create_f90_real Type_create_f90_complex Type_match_size: _int _int newtype
Type_create_f90_integer: _int newtype
Type_commit Type_free: typevar
Type_set_name: type name
Op_create: _ptr _int newop
Op_free: opvar

Comm_group Comm_remote_group: comm newgroup
Group_incl Group_excl Group_range_incl Group_range_excl: _group _int _ptr newgroup
Group_union Group_intersection Group_difference: _group _group newgroup
Group_free: groupvar

Win_create: buf extent stride _info comm newwin
Win_allocate Win_allocate_shared: extent stride _info comm _ptr newwin
Win_create_dynamic: _info comm newwin
Win_free: winvar
Put Get: buf count type dest offset rcount rtype win
Rput Rget: buf count type dest offset rcount rtype win newrequest
Accumulate: buf count type dest offset rcount rtype op win
Raccumulate: buf count type dest offset rcount rtype op win newrequest
Get_accumulate: sbuf scount stype buf count type dest offset rcount rtype op win
Rget_accumulate: sbuf scount stype buf count type dest offset rcount rtype op win newrequest
Fetch_and_op: sbuf buf type dest offset op win
Compare_and_swap: sbuf _ptr buf type dest offset win
Win_fence Win_lock_all: code win
Win_post Win_start: group code win
Win_lock: order dest code win
Win_unlock Win_flush Win_flush_local: dest win
Win_complete Win_wait Win_unlock_all Win_flush_all Win_flush_local_all: win
`

const polls = `
Test: requests[1] flag statuses[1]
Testall: n requests[n] flag statuses[n]
Testany: n requests[n] index flag statuses[1]
Testsome: n requests[n] completed indices[n] statuses[n]
Iprobe: source rtag comm flag statuses[1]
Improbe: source rtag comm flag newmessage statuses[1]
Win_test: win flag
Request_get_status: _request flag _ptr
`

const unsupported = `
Comm_spawn Comm_spawn_multiple Comm_accept Comm_connect Comm_join Comm_disconnect
Session_init Comm_create_from_group Intercomm_create_from_groups Psend_init Precv_init
Barrier_init Bcast_init Reduce_init Allreduce_init Scan_init Exscan_init Reduce_scatter_init Reduce_scatter_block_init
Gather_init Gatherv_init Scatter_init Scatterv_init Allgather_init Allgatherv_init
Alltoall_init Alltoallv_init Alltoallw_init Neighbor_allgather_init Neighbor_allgatherv_init
Neighbor_alltoall_init Neighbor_alltoallv_init Neighbor_alltoallw_init
File_open File_close File_set_view File_set_size File_preallocate File_set_info File_set_atomicity File_sync
File_seek_shared File_read_all File_write_all File_read_at_all File_write_at_all File_read_ordered File_write_ordered
File_iread_all File_iwrite_all File_iread_at_all File_iwrite_at_all
File_read_all_begin File_read_all_end File_write_all_begin File_write_all_end
File_read_at_all_begin File_read_at_all_end File_write_at_all_begin File_write_at_all_end
File_read_ordered_begin File_read_ordered_end File_write_ordered_begin File_write_ordered_end:
`

const hidden = `
File_read File_write File_read_at File_write_at File_read_shared File_write_shared
File_iread File_iwrite File_iread_at File_iwrite_at File_iread_shared File_iwrite_shared
File_seek File_delete File_get_view File_get_position File_get_byte_offset File_get_position_shared File_get_size:
`

// None of these has more than seven parameters.
const local = `
Comm_rank Comm_size Comm_compare Comm_remote_size Group_size Group_rank Group_translate_ranks Group_compare
Dims_create Cart_get Cart_rank Cart_coords Cart_shift Cartdim_get Graph_get Graph_neighbors Graph_neighbors_count
Type_size Type_get_extent Get_count Get_elements Pack Unpack Pack_size Reduce_local Buffer_attach:
`

// Functions lists every function that the recorder intercepts.
var Functions = func() (all []Function) {
	add := func(name string, class Class, params []Param) {
		all = append(all, Function{len(all), name, class, params})
	}
	tables := [...]string{Modelled: modelled, Poll: polls, Unsupported: unsupported, Hidden: hidden, Local: local}
	for class, table := range tables {
		for rest := table; strings.Contains(rest, ":"); {
			var names, row string
			names, rest, _ = strings.Cut(rest, ":")
			row, rest, _ = strings.Cut(strings.ReplaceAll(rest, "\n\t", " "), "\n")
			var params []Param
			for text := range strings.FieldsSeq(row) {
				params = append(params, parseParam(text))
			}
			for name := range strings.FieldsSeq(names) {
				name, nonBlocking := strings.CutSuffix(name, "+")
				add(name, Class(class), params)
				if nonBlocking {
					add("I"+strings.ToLower(name), Class(class), append(slices.Clip(params), Param{Role: NewRequest}))
				}
			}
		}
	}
	return all
}()

// Version changes whenever the table does. A journal can be read only by the table that wrote it.
func Version() uint64 {
	hash := fnv.New64()
	for _, f := range Functions {
		hash.Write([]byte(f.Name))
		for _, p := range f.Params {
			hash.Write([]byte(p.Role.String() + roles[p.Role].put))
		}
	}
	return hash.Sum64()
}
