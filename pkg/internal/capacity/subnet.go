package capacity

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"net/netip"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/kubectl-eks/kubectl-eks/pkg/internal/cluster"
)

// Subnet is the address space of one subnet. Unknown is nil or empty.
type Subnet struct {
	ID, Name, Zone, CIDR string
	// Size leaves out the five addresses that AWS keeps.
	Size         *int
	FreeIPs      *int
	FreePrefixes *int
	// PrefixDoubt says why FreePrefixes is unknown or only an upper bound.
	PrefixDoubt string
	// Spoilers are the ENIs whose single addresses alone keep a /28 from being free, the worst first.
	Spoilers []Spoiler
	Holders  []Holder

	// gap says why FreeIPs is unknown.
	gap  string
	enis []*ec2types.NetworkInterface
	// least and most bound what the subnet can give. They differ where something is unknown.
	least, most stock
	// fragmented is true if free addresses that could make a prefix are scattered.
	fragmented       bool
	unseen, reserved int
}

// Spoiler is an ENI that stands in the way of prefixes.
type Spoiler struct {
	ENI         string `json:"eni"`
	Description string `json:"description"`
	Blocks      int    `json:"blocks"`
}

// Ref names the subnet.
func (s *Subnet) Ref() cluster.Ref { return cluster.Ref{Kind: "Subnet", Name: s.ID} }

func unknownSubnet(id, gap string) *Subnet {
	return &Subnet{ID: id, gap: gap, PrefixDoubt: gap, most: stock{singles: plenty, blocks: plenty / prefixSize}}
}

func newSubnet(snap *cluster.Snapshot, id string, enis []*ec2types.NetworkInterface) *Subnet {
	raw := snap.AWS.Subnets.Get(id)
	if raw == nil || raw.AvailableIpAddressCount == nil {
		return unknownSubnet(id, missing(snap, cluster.Subnets, id+" is not in the output of `aws ec2 describe-subnets`"))
	}
	free := max(0, int(*raw.AvailableIpAddressCount))
	s := &Subnet{ID: id, Zone: aws.ToString(raw.AvailabilityZone), CIDR: aws.ToString(raw.CidrBlock), FreeIPs: &free, enis: enis}
	s.Name, _ = cluster.Tag(raw.Tags, "Name")
	s.least, s.most = stock{singles: free}, stock{singles: free, blocks: free / prefixSize}
	space := newSpace(s.CIDR)
	if space == nil {
		s.PrefixDoubt = id + " has no usable IPv4 CIDR block"
		return s
	}
	s.Size = new(len(space.blocks)*prefixSize - 5)
	if s.PrefixDoubt = missing(snap, cluster.Interfaces, ""); s.PrefixDoubt != "" {
		return s
	}
	for _, eni := range enis {
		space.occupy(eni)
	}
	for _, r := range snap.AWS.Reservations.All() {
		if aws.ToString(r.SubnetId) == id {
			space.reserve(r)
		}
	}
	s.count(space)
	s.Spoilers = space.spoilers()
	if s.PrefixDoubt = missing(snap, cluster.Reservations, ""); s.unseen > 0 {
		s.PrefixDoubt = "some addresses of " + id + " belong to interfaces that this account cannot see"
	}
	return s
}

func (s *Subnet) count(space *space) {
	var vacant, open, reservedBlocks, scattered int
	for i, b := range space.blocks {
		unused := ^b.used
		vacant += bits.OnesCount16(unused &^ (b.explicit | b.forPrefixes))
		s.reserved += bits.OnesCount16(unused & (b.explicit | b.forPrefixes))
		switch {
		case i == 0 || i == len(space.blocks)-1 || b.explicit != 0:
		case b.used != 0:
			scattered += bits.OnesCount16(unused)
		case b.forPrefixes != 0:
			reservedBlocks++
		default:
			open++
		}
	}
	// EC2's count may or may not leave out reserved space. Either way, single addresses cannot come from there.
	singles := min(*s.FreeIPs, vacant)
	s.unseen = vacant - singles
	s.most = stock{singles: singles, blocks: min(open, singles/prefixSize), reserved: reservedBlocks}
	// At worst each address that cannot be seen spoils a block of its own.
	s.least = stock{singles: singles, blocks: max(0, min(s.most.blocks, open-s.unseen)), reserved: reservedBlocks}
	s.FreePrefixes = new(s.most.prefixes())
	s.fragmented = scattered >= prefixSize || len(space.blocks) > 2 && s.most.prefixes() == 0
}

// space is a subnet cut into aligned blocks of 16 addresses.
type space struct {
	first  uint32
	blocks []block
}

// block has a bit for each address.
type block struct {
	used, explicit, forPrefixes uint16
	// holder is the only ENI in the block, unless it is shared.
	holder *ec2types.NetworkInterface
	shared bool
}

func newSpace(cidr string) *space {
	first, size := span(cidr)
	if size < prefixSize || size > 1<<20 {
		return nil
	}
	s := &space{first: first, blocks: make([]block, size/prefixSize)}
	// AWS keeps the first four addresses and the last.
	s.blocks[0].used = 0b1111
	s.blocks[len(s.blocks)-1].used |= 1 << 15
	return s
}

// span gives the first address and the size of an IPv4 range, or zeros.
func span(cidr string) (first uint32, size int64) {
	prefix, err := netip.ParsePrefix(cidr)
	if err != nil || !prefix.Addr().Is4() {
		return 0, 0
	}
	return binary.BigEndian.Uint32(prefix.Masked().Addr().AsSlice()), 1 << (32 - prefix.Bits())
}

func number(address string) (uint32, bool) {
	addr, err := netip.ParseAddr(address)
	if err != nil || !addr.Is4() {
		return 0, false
	}
	octets := addr.As4()
	return binary.BigEndian.Uint32(octets[:]), true
}

// each visits the addresses of a range that lie in the subnet.
func (s *space) each(first uint32, size int64, visit func(b *block, bit uint16)) {
	start := int64(first) - int64(s.first)
	for i := max(0, start); i < min(start+size, int64(len(s.blocks))*prefixSize); i++ {
		visit(&s.blocks[i/prefixSize], 1<<(i%prefixSize))
	}
}

func (s *space) occupy(eni *ec2types.NetworkInterface) {
	single := func(address *string) {
		if n, ok := number(aws.ToString(address)); ok {
			s.each(n, 1, func(b *block, bit uint16) {
				b.used |= bit
				b.shared, b.holder = b.shared || b.holder != nil && b.holder != eni, eni
			})
		}
	}
	single(eni.PrivateIpAddress)
	for _, address := range eni.PrivateIpAddresses {
		single(address.PrivateIpAddress)
	}
	for _, prefix := range eni.Ipv4Prefixes {
		first, size := span(aws.ToString(prefix.Ipv4Prefix))
		s.each(first, size, func(b *block, bit uint16) { b.used |= bit })
	}
}

func (s *space) reserve(r *ec2types.SubnetCidrReservation) {
	first, size := span(aws.ToString(r.Cidr))
	s.each(first, size, func(b *block, bit uint16) {
		if r.ReservationType == ec2types.SubnetCidrReservationTypePrefix {
			b.forPrefixes |= bit
		} else {
			b.explicit |= bit
		}
	})
}

func (s *space) spoilers() []Spoiler {
	counts := map[*ec2types.NetworkInterface]int{}
	for i, b := range s.blocks {
		if i > 0 && i < len(s.blocks)-1 && b.holder != nil && !b.shared && b.explicit == 0 && b.used != 1<<prefixSize-1 {
			counts[b.holder]++
		}
	}
	var list []Spoiler
	for eni, n := range counts {
		list = append(list, Spoiler{ENI: aws.ToString(eni.NetworkInterfaceId), Description: aws.ToString(eni.Description), Blocks: n})
	}
	slices.SortFunc(list, func(a, b Spoiler) int { return cmp.Or(b.Blocks-a.Blocks, cmp.Compare(a.ENI, b.ENI)) })
	return list
}
